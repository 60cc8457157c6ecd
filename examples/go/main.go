// Client plays a whole match of Hokm against three bots, showing a watch that resumes, a retry and an error's reason.
package main

//go:generate buf generate

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "example.com/croupier/client/gen/croupier/v1"
)

const me = "gopher"

// pings find out a connection that has gone silent, on which a watch would otherwise wait for ever.
var pings = keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, options ...grpc.DialOption) error {
	// These two work in every release of gRPC. From 1.63, prefer grpc.NewClient and insecure.NewCredentials.
	address := cmp.Or(os.Getenv("CROUPIER_ADDRESS"), "127.0.0.1:50051")
	conn, err := grpc.Dial(address, append(options, grpc.WithInsecure(), grpc.WithKeepaliveParams(pings))...)
	if err != nil {
		return err
	}
	defer conn.Close()
	if token := os.Getenv("CROUPIER_TOKEN"); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	return (&match{engine: pb.NewGameEngineClient(conn), out: out}).play(ctx)
}

type match struct {
	engine pb.GameEngineClient
	out    io.Writer
	moves  int
}

func (m *match) play(ctx context.Context) error {
	players := []*pb.Player{{Id: me}}
	for _, seat := range []string{"right", "partner", "left"} {
		players = append(players, &pb.Player{Id: seat, Bot: pb.Bot_BOT_NORMAL})
	}
	started, err := call(ctx, m.engine.StartGame, &pb.StartGameRequest{
		RequestId:   rand.Text(),
		Players:     players,
		Rules:       &pb.StartGameRequest_Hokm{Hokm: &pb.HokmRules{}},
		AutoAdvance: durationpb.New(0), // The engine deals, and opens each round, at once.
	})
	if err != nil {
		return fmt.Errorf("starting a game: %w", err)
	}
	return watch(ctx, m.engine, started.GetState().GetGameId(), me, func(version *pb.WatchGameResponse) error {
		m.report(version)
		if len(version.GetState().GetLegalMoves()) == 0 {
			return nil
		}
		return m.takeTurn(ctx, version.GetState())
	})
}

func (m *match) report(version *pb.WatchGameResponse) {
	state := version.GetState()
	for _, event := range version.GetEvents() {
		if event.GetHokm().GetRoundScored() != nil {
			teams := state.GetHokm().GetTeams()
			fmt.Fprintf(m.out, "Hand %d: %d to %d\n", state.GetRound(), teams[0].GetPoints(), teams[1].GetPoints())
		}
		if ended := event.GetGameEnded(); ended != nil {
			fmt.Fprintln(m.out, "Winners:", strings.Join(ended.GetWinnerIds(), " and "))
		}
	}
}

func (m *match) takeTurn(ctx context.Context, state *pb.GameState) error {
	hint, err := call(ctx, m.engine.SuggestMove, &pb.SuggestMoveRequest{GameId: state.GetGameId(), PlayerId: me})
	if err != nil {
		return fmt.Errorf("asking for a hint: %w", err)
	}
	request := &pb.MakeMoveRequest{
		GameId:       state.GetGameId(),
		PlayerId:     me,
		Move:         hint.GetMove(),
		RequestId:    rand.Text(),
		ExpectedTurn: proto.Int32(state.GetTurn()),
	}
	reply, err := call(ctx, m.engine.MakeMove, request)
	if err != nil {
		return fmt.Errorf("making a move: %w", err)
	}
	if m.moves++; m.moves == 1 {
		m.sendTwiceMore(ctx, request, reply)
	}
	return nil
}

// sendTwiceMore shows what becomes of a move that is repeated, first under its own id and then under a new one.
func (m *match) sendTwiceMore(ctx context.Context, request *pb.MakeMoveRequest, first *pb.MakeMoveResponse) {
	again, err := call(ctx, m.engine.MakeMove, request)
	fmt.Fprintln(m.out, "A retry gets the first reply again:", err == nil && proto.Equal(again, first))

	request.RequestId = rand.Text()
	_, err = call(ctx, m.engine.MakeMove, request)
	fmt.Fprintf(m.out, "The same move under a new id is refused with %s: %s\n", reason(err), status.Convert(err).Message())
}
