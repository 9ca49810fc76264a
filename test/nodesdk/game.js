// A game on the official Agones SDK, unchanged. It plays one match, and leaves what it saw in a label and an annotation.
const AgonesSDK = require("@google-cloud/agones-sdk");

function until(sdk, holds) {
  return new Promise((resolve, reject) => sdk.watchGameServer((gs) => holds(gs) && resolve(gs), reject));
}

const annotation = (gs, key) => new Map(gs.objectMeta.annotationsMap).get(key);

async function main() {
  const sdk = new AgonesSDK();
  await sdk.connect();
  setInterval(() => sdk.health(), 1000);
  await sdk.ready();

  const match = await until(sdk, (gs) => gs.status.state === "Allocated");
  await sdk.beta.incrementCounter("rooms", 2);
  await sdk.beta.setListCapacity("players", 1);
  await sdk.beta.appendListValue("players", "ada");
  const refusal = await sdk.beta.appendListValue("players", "bob").catch((error) => error.details);
  await sdk.alpha.playerConnect("ada");
  await sdk.setAnnotation("saw", JSON.stringify({
    ownPort: (await sdk.getGameServer()).status.portsList[0].port === Number(process.env.PORT),
    rooms: await sdk.beta.getCounterCount("rooms"),
    list: await sdk.beta.getListValues("players"),
    players: await sdk.alpha.getConnectedPlayers(),
    refusal,
  }));
  await sdk.setLabel("map", annotation(match, "map"));

  await until(sdk, (gs) => annotation(gs, "over"));
  await sdk.shutdown();
  process.exit(0);
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
