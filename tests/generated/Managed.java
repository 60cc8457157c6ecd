import com.croupier.v1.GameEngineGrpc;
import com.croupier.v1.GameState;
import com.croupier.v1.HokmRules;
import com.croupier.v1.Player;
import com.croupier.v1.StartGameRequest;

/** The names that buf.gen.yaml gives. */
final class Managed {
  static GameState start(GameEngineGrpc.GameEngineBlockingStub engine) {
    StartGameRequest.Builder request = StartGameRequest.newBuilder();
    request.addPlayers(Player.newBuilder().setId("north")).setHokm(HokmRules.getDefaultInstance());
    return engine.startGame(request.build()).getState();
  }
}
