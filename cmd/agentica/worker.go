package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/microvm"
)

// workerKeyVariable holds the workers' key, which a flag would show to every user.
const workerKeyVariable = "AGENTICA_WORKER_KEY"

func workerCommand(flags *flag.FlagSet) cli.Action {
	address := flags.String("listen", "127.0.0.1:7411", "the `address` to listen on")
	sessions := flags.Int("sessions", 1024, "the `number` of sessions to hold at once")
	first := flags.Bool("init", false, "be the first process of a microVM")

	return func(ctx context.Context, std cli.Stdio, args []string) error {
		key := os.Getenv(workerKeyVariable)
		switch {
		case len(args) > 0:
			return cli.ErrUsage
		case *first:
			return microvm.Init(ctx)
		case *sessions <= 0:
			return errors.New("-sessions must be more than zero")
		case key == "":
			return fmt.Errorf("set %s to a secret that the application has too, such as the output of `openssl rand -hex 32`", workerKeyVariable)
		}
		// A missing interpreter shows now, and no application waits for it to compile.
		box, err := sandbox.New(ctx, sandbox.Config{Progress: std.Err})
		if err != nil {
			return err
		}
		box.Close()
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *address)
		if err != nil {
			return err
		}
		log := slog.New(slog.NewTextHandler(std.Err, nil))
		log.InfoContext(ctx, "listening", "address", listener.Addr().String())
		worker := sandbox.Worker{Key: key, Sessions: *sessions, Progress: std.Err, Logger: log}
		return worker.Serve(ctx, listener)
	}
}

func microvmCommand(flags *flag.FlagSet) cli.Action {
	var source microvm.Source
	flags.StringVar(&source.Kernel, "kernel", "", "the Linux kernel, a `file` such as /boot/vmlinuz-VERSION")
	flags.StringVar(&source.Modules, "modules", "", "the `folder` of its modules (default lib/modules/VERSION beside the kernel's folder)")
	dir := flags.String("o", "", "the `folder` to write the image to")

	return func(ctx context.Context, std cli.Stdio, args []string) (err error) {
		if len(args) > 0 || source.Kernel == "" || *dir == "" {
			return cli.ErrUsage
		}
		if source.Init, err = os.Executable(); err != nil {
			return err
		}
		source.Progress = std.Err
		return microvm.Build(ctx, source, *dir)
	}
}
