import croupier.v1.Engine;
import croupier.v1.Game;
import croupier.v1.GameEngineGrpc;
import croupier.v1.Hokm;

/** The names that plain protoc gave in release 1. This must go on compiling. */
final class Release1 {
  static Game.GameState start(GameEngineGrpc.GameEngineBlockingStub engine) {
    Engine.StartGameRequest.Builder request = Engine.StartGameRequest.newBuilder();
    request.addPlayers(Game.Player.newBuilder().setId("north")).setHokm(Hokm.HokmRules.getDefaultInstance());
    return engine.startGame(request.build()).getState();
  }
}
