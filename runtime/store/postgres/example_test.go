package postgres_test

import (
	"context"
	"log"
	"os"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store/postgres"
)

func ExampleOpen() {
	ctx := context.Background()
	db, err := postgres.Open(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	a, err := agent.New(modeltest.Say("Hello."), agent.WithStore(db))
	if err == nil {
		_, err = a.Chat(agent.AsOwner(ctx, "ada"), "Good morning")
	}
	if err != nil {
		log.Print(err)
	}
}
