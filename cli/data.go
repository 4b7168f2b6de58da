package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store/backup"
	"github.com/elizago/elizago/internal/store/importer"
)

// dataCommand completes a command that has one argument, and works on an installation.
func dataCommand(cmd *cobra.Command, run func(ctx context.Context, env settings.Environment, dataDir, argument string) error) *cobra.Command {
	dataDir := dataFlag(cmd, new(string))
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = interruptible(func(ctx context.Context, _ *cobra.Command, args []string) error {
		env, err := readEnvironment()
		if err != nil {
			return err
		}
		return run(ctx, env, *dataDir, args[0])
	})
	return cmd
}

func dataFlag(cmd *cobra.Command, dir *string) *string {
	cmd.Flags().StringVar(dir, "data", ".elizago", "`folder` for the database and its key")
	_ = cmd.MarkFlagDirname("data") // The flag exists.
	return dir
}

func placeOf(env settings.Environment, dataDir string) backup.Place {
	return backup.Place{DataDir: dataDir, PostgresURL: env["POSTGRES_URL"], Salt: env["SECRET_SALT"]}
}

func printNotes(notes []string) {
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "Warning:", note)
	}
}

func backupCommand() *cobra.Command {
	return dataCommand(&cobra.Command{
		Use:     "backup FILE",
		Short:   "Copy an installation to one file, while it runs",
		Long:    "Copy the database of POSTGRES_URL, or else of the data folder, with its key, its uploads and what plugins keep, to a new file.",
		Example: "  elizago backup monday.zip",
	}, func(ctx context.Context, env settings.Environment, dataDir, path string) error {
		notes, err := backup.Write(ctx, placeOf(env, dataDir), path)
		if err != nil {
			return err
		}
		printNotes(notes)
		if env["SECRET_SALT"] == "" {
			fmt.Printf("Wrote %s. It holds the key to the agents' secrets, so keep it private.\n", path)
		} else {
			fmt.Printf("Wrote %s. Restoring it needs the same SECRET_SALT.\n", path)
		}
		return nil
	})
}

func restoreCommand() *cobra.Command {
	return dataCommand(&cobra.Command{
		Use:     "restore FILE",
		Short:   "Make an installation of a backup",
		Long:    "Restore a backup of either database into that of POSTGRES_URL, or else into the data folder. Nothing is ever overwritten.",
		Example: "  elizago restore monday.zip --data restored",
	}, func(ctx context.Context, env settings.Environment, dataDir, path string) error {
		fleet.MakeDataDir(dataDir)
		notes, err := backup.Restore(ctx, path, placeOf(env, dataDir))
		if err != nil {
			return err
		}
		printNotes(notes)
		if env["POSTGRES_URL"] != "" {
			dataDir = "the database of POSTGRES_URL"
		}
		fmt.Printf("Restored %s into %s.\n", path, dataDir)
		return nil
	})
}

func importCommand() *cobra.Command {
	var model string
	cmd := dataCommand(&cobra.Command{
		Use:   "import URL",
		Short: "Copy the agents of an ElizaOS database",
		Long: "Copy the agents of an ElizaOS 1.7.2 Postgres database, with their memories and secrets, into the database of\n" +
			"POSTGRES_URL, or else into the data folder. ElizaOS's salt is ELIZAOS_SECRET_SALT, or else SECRET_SALT.",
		Example: "  elizago import postgres://eliza@localhost/eliza",
	}, func(ctx context.Context, env settings.Environment, dataDir, url string) error {
		handler, err := newLogHandler(env, os.Stderr, slog.HandlerOptions{})
		if err != nil {
			return err
		}
		agents, err := fleet.Open(ctx, fleet.Config{Env: env, DataDir: dataDir, Logger: slog.New(handler)})
		if err != nil {
			return err
		}
		config := importer.Config{URL: url, Salt: cmp.Or(env["ELIZAOS_SECRET_SALT"], env["SECRET_SALT"]), EmbeddingModel: model}
		return errors.Join(importer.Import(ctx, config, agents, printImport), agents.Close())
	})
	cmd.Flags().StringVar(&model, "embedding-model", "", "`name` of the model that made the vectors (default: OpenAI's, for an agent that has no other)")
	return cmd
}

func printImport(r importer.Report) {
	if r.Present {
		fmt.Printf("%s: left as it is, as this installation has it already\n", r.Name)
		return
	}
	fmt.Printf("%s: secrets %d, rooms %d, memories %d", r.Name, r.Secrets, r.Rooms, r.Memories)
	switch {
	case r.Vectors > 0:
		fmt.Printf(", vectors %d of %s", r.Vectors, r.EmbeddingModel)
	case r.Memories > 0:
		fmt.Print(", which its embedding model will read anew")
	}
	fmt.Println()
}
