// Sends a comparison's steps, at the pace that the gateway's replies set.

import { call } from "./api.js";

const AT_ONCE = 4;

const pause = (ms) => new Promise((done) => setTimeout(done, Math.min(ms, 100)));

/** After `signal` no step starts, and those under way finish. Gives the providers that were given up, and why. */
export async function runSteps(plan, { run, perMinute, signal, onReply, onSettled }) {
  const [steps, halted, leastGap] = [[...plan.steps], {}, perMinute ? 60 / perMinute : 0];
  const questions = new Map(plan.questions.map((each) => [each.id, each]));
  let failure;
  const isStopped = () => signal.aborted || failure;

  let [pace, nextAt] = [plan.pace, 0];
  function follow({ pace: given, waitSeconds = 0 }) {
    nextAt = Math.max(nextAt, performance.now() + 1000 * waitSeconds);
    if (given.slowdowns >= pace.slowdowns) pace = { ...given, gapSeconds: Math.max(given.gapSeconds, leastGap) };
  }
  follow(plan);

  async function settle({ question, providers, turn }) {
    const due = () => providers.filter((name) => !Object.hasOwn(halted, name));
    for (let retries = 0; due().length; retries++) {
      while (nextAt > performance.now() && !isStopped()) await pause(nextAt - performance.now());
      nextAt = performance.now() + 1000 * pace.gapSeconds;
      if (isStopped() || !due().length) return;
      const body = { question: questions.get(question), providers: due(), run, turn: turn + retries, retries, pace };
      const reply = await call("POST", "/api/compare/ask", { body });
      await onReply(reply);
      follow(reply);
      Object.assign(halted, reply.halted);
      providers = reply.again;
    }
    onSettled();
  }

  async function work(_, index) {
    while (steps.length && !isStopped()) {
      if (index + 1 > pace.atOnce) await pause(100);
      else await settle(steps.shift()).catch((error) => (failure ??= error));
    }
  }

  await Promise.all(Array.from({ length: AT_ONCE }, work));
  if (failure) throw failure;
  return halted;
}
