package croupier

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	pb "example.com/croupier/v1"
)

// The shared scenarios test the rest. PROGRAM is the engine's path.
func withAGame(t *testing.T) *Client {
	address, stop, err := StartEngine(os.Getenv("PROGRAM"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	client, _ := New(address, Options{})
	t.Cleanup(func() { client.Close() })
	rules := &pb.StartGameRequest_Golf{Golf: &pb.GolfRules{}}
	if _, err := client.StartGame(t.Context(), &pb.StartGameRequest{GameId: "game", Players: []*pb.Player{{Id: "me"}}, Rules: rules}); err != nil {
		t.Fatal(err)
	}
	return client
}

func saying(words string) *pb.MakeMoveRequest {
	return &pb.MakeMoveRequest{GameId: "game", PlayerId: "me", Move: &pb.Move{Game: &pb.Move_Text{Text: words}}}
}

func TestTextThatIsNotUTF8IsRefusedAtOnce(t *testing.T) {
	client := withAGame(t)
	_, moved := client.Move(t.Context(), saying("\xff"))
	_, called := client.MakeMove(t.Context(), saying("\xff"))
	if Reason(moved) != "INVALID_FIELD" || Reason(called) != "INVALID_FIELD" {
		t.Fatal(moved, called)
	}
}

func TestMovesFromSeveralGoroutinesAreEachMade(t *testing.T) {
	client, versions := withAGame(t), make([]int32, 2)
	var moving sync.WaitGroup
	for nth, words := range []string{"flip 0", "flip 1"} {
		moving.Add(1)
		go func() {
			defer moving.Done()
			versions[nth], _ = client.Move(t.Context(), saying(words))
		}()
	}
	if moving.Wait(); !slices.Equal(slices.Sorted(slices.Values(versions)), []int32{2, 3}) {
		t.Fatal(versions)
	}
}

func TestAMoveIsGivenUpOnWithTheOneBeforeIt(t *testing.T) {
	client := withAGame(t)
	before := &move{done: make(chan struct{}), err: &Error{Reason: "NO_ANSWER", Passing: true}}
	client.moves["game"] = before
	time.AfterFunc(0, func() { close(before.done) })
	if _, err := client.Move(t.Context(), saying("flip 0")); Reason(err) != "NO_ANSWER" {
		t.Fatal(err)
	}
	if version, err := client.Move(t.Context(), saying("flip 0")); version != 2 {
		t.Fatal(version, err)
	}
}

func TestAWatchEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range withAGame(t).WatchGame(ctx, &pb.WatchGameRequest{GameId: "game"}) {
		errs = append(errs, err)
		cancel()
	}
	if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
		t.Fatal(errs)
	}
}
