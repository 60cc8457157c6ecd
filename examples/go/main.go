// Hokm plays a whole match against three bots, by following the hints.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"example.com/croupier"
	pb "example.com/croupier/v1"
)

const me = "gopher"

func main() {
	if err := play(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func play(ctx context.Context) error {
	token := func() string { return os.Getenv("CROUPIER_TOKEN") }
	engine, err := croupier.New(cmp.Or(os.Getenv("CROUPIER_ADDRESS"), "127.0.0.1:50051"), croupier.Options{Token: token})
	if err != nil {
		return err
	}
	defer engine.Close()

	players := []*pb.Player{{Id: me}}
	for _, seat := range []string{"right", "partner", "left"} {
		players = append(players, &pb.Player{Id: seat, Bot: pb.Bot_BOT_NORMAL})
	}
	started, err := engine.StartGame(ctx, &pb.StartGameRequest{
		Players:     players,
		Rules:       &pb.StartGameRequest_Hokm{Hokm: &pb.HokmRules{}},
		AutoAdvance: durationpb.New(0), // The engine deals, and opens each round, at once.
	})
	if err != nil {
		return fmt.Errorf("starting a game: %w", err)
	}
	for version, err := range engine.WatchGame(ctx, &pb.WatchGameRequest{GameId: started.State.GameId, PlayerId: me}) {
		if err != nil {
			return fmt.Errorf("watching: %w", err)
		}
		if report(version); len(version.State.LegalMoves) > 0 {
			if err := takeTurn(ctx, engine, version.State); err != nil {
				return fmt.Errorf("taking a turn: %w", err)
			}
		}
	}
	return nil
}

func report(version *pb.WatchGameResponse) {
	for _, event := range version.Events {
		if event.GetHokm().GetRoundScored() != nil {
			teams := version.State.GetHokm().Teams
			fmt.Printf("Hand %d: %d to %d\n", version.State.Round, teams[0].Points, teams[1].Points)
		}
		if ended := event.GetGameEnded(); ended != nil {
			fmt.Println("Winners:", strings.Join(ended.WinnerIds, " and "))
		}
	}
}

func takeTurn(ctx context.Context, engine *croupier.Client, state *pb.GameState) error {
	hint, err := engine.SuggestMove(ctx, &pb.SuggestMoveRequest{GameId: state.GameId, PlayerId: me})
	if err == nil {
		_, err = engine.Move(ctx, &pb.MakeMoveRequest{GameId: state.GameId, PlayerId: me, Move: hint.Move, ExpectedTurn: &state.Turn})
	}
	// In a game with a clock, the turn may have gone by. The watch is then bringing a newer state.
	if reason := croupier.Reason(err); reason == "NOT_YOUR_TURN" || reason == "TURN_PASSED" {
		return nil
	}
	return err
}
