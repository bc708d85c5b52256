// Package pairing turns a shared key into mutual TLS 1.3.
//
// Each role's Ed25519 key is derived from the shared one, and each side accepts
// only the other's. There are no authorities, names or dates to keep.
package pairing

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
)

// minKey is long because whoever connects can test guesses against a public key.
const minKey = 32

// Application returns the configuration of the side that dials.
func Application(key string) (*tls.Config, error) { return config(key, "application", "worker") }

// Worker returns the configuration of the side that listens.
func Worker(key string) (*tls.Config, error) { return config(key, "worker", "application") }

func config(key, role, peerRole string) (*tls.Config, error) {
	if key = strings.TrimSpace(key); len(key) < minKey {
		return nil, fmt.Errorf("the workers' key needs at least %d random characters: make one with `openssl rand -hex 32`", minKey)
	}
	own, err := derive(key, role)
	if err != nil {
		return nil, err
	}
	peer, err := derive(key, peerRole)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, own.Public(), own)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: own}},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		InsecureSkipVerify:     true, //nolint:gosec // VerifyConnection pins the peer's key instead.
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !peer.Public().(ed25519.PublicKey).Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the " + peerRole + " has another key")
			}
			return nil
		},
	}, nil
}

func derive(key, role string) (ed25519.PrivateKey, error) {
	seed, err := hkdf.Key(sha256.New, []byte(key), nil, "agentica sandbox "+role, ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	return ed25519.NewKeyFromSeed(seed), nil
}
