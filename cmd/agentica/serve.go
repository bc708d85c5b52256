package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/serve"
)

const serveTokenVariable = "AGENTICA_SERVE_TOKEN"

func serveCommand(flags *flag.FlagSet) cli.Action {
	load := agentFlags(flags)
	options := serve.Options{Token: strings.TrimSpace(os.Getenv(serveTokenVariable))}
	address := flags.String("http", ":8080", "listen at this `address`, on loopback unless it names a host; "+
		"beyond loopback it needs a token in "+serveTokenVariable)
	dir := flags.String("store", "", "save conversations in this `folder` or at a postgres:// URL, not in the agent's own")
	flags.BoolVar(&options.Catalogue, "catalogue", true, "let users browse the tools and call them directly")
	flags.Func("origin", "accept requests that a proxy publishes at this `origin`; may be repeated", func(origin string) error {
		options.Origins = append(options.Origins, origin)
		return nil
	})
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		file, err := load(args)
		if err != nil {
			return err
		}
		conversations, closeStore, err := openStore(ctx, *dir, file)
		if err != nil {
			return err
		}
		defer closeStore()
		kit, err := file.Open(ctx, std.Err)
		if err != nil {
			return err
		}
		defer kit.Close()
		a, err := kit.Agent(ctx, nil, agent.WithStore(conversations))
		if err != nil {
			return err
		}
		options.Title, options.Logger = file.Name, slog.New(slog.NewTextHandler(std.Err, nil))
		if options.Token != "" {
			// Other people may hold the token, and the terminal's conversations are not theirs.
			ctx = agent.AsOwner(ctx, "token")
		}
		err = serveWeb(ctx, std, a, options, *address)
		if errors.Is(err, serve.ErrNoToken) {
			return fmt.Errorf("%w: set %s", err, serveTokenVariable)
		}
		return err
	}
}

func serveWeb(ctx context.Context, std cli.Stdio, a *agent.Agent, options serve.Options, address string) error {
	h, err := serve.New(a, options)
	if err != nil {
		return err
	}
	l, err := h.Listen(address)
	if err != nil {
		return err
	}
	fmt.Fprintf(std.Err, "serving at http://%s/\n", l.Addr())
	return h.Serve(ctx, l)
}
