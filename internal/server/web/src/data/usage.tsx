import { useState } from "preact/hooks";
import { get } from "../lib/api";
import { number, utcDay } from "../lib/format";
import { useLoad } from "../lib/hooks";
import type { Usage as Tokens, ViewProps } from "../lib/types";
import { Choice, Figures, Page, Section } from "../ui/page";
import { Await, Empty } from "../ui/states";
import { Chart } from "./chart";

interface Bucket {
  start: number;
  runs: number;
  failed: number;
  usage: Tokens;
}

interface Sum {
  calls: number;
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  totalTokens: number;
  estimatedTokens: number;
  unpricedTokens: number;
  cost: number | null;
}

interface Row extends Sum {
  provider?: string;
  model?: string;
  purpose?: string;
  userId?: string;
  userName?: string;
}

interface Ledger {
  rows: Row[];
  total: Sum;
}

const dayMs = 86_400_000;
const periods = { today: 1, week: 7, month: 30 };
const shownRows = 20;

const labels = {
  model: ({ provider, model }: Row) => [provider, model].filter(Boolean).join("/") || "Unknown",
  purpose: ({ purpose }: Row) => purpose,
  person: ({ userId, userName }: Row) => (userName && userName !== userId ? `${userName} (${userId})` : userId),
};

type Period = keyof typeof periods;
type Group = keyof typeof labels;

async function load(agentId: string, period: Period, groupBy: Group) {
  const from = (Math.floor(Date.now() / dayMs) + 1 - periods[period]) * dayMs;
  const [{ buckets }, ledger] = await Promise.all([
    get<{ buckets: Bucket[] }>(`/agents/${agentId}/usage`, { from }),
    get<Ledger>("/usage", { agentId, from, groupBy, limit: shownRows }),
  ]);
  return { buckets, ledger, groupBy };
}

const dollars = new Intl.NumberFormat(undefined, { style: "currency", currency: "USD", maximumFractionDigits: 6 });

function money({ cost, unpricedTokens }: Sum): string {
  if (cost === null) return "No price";
  return unpricedTokens > 0 ? `Over ${dollars.format(cost)}` : dollars.format(cost);
}

export function Usage({ agent }: ViewProps) {
  const [period, setPeriod] = useState<Period>("week");
  const [group, setGroup] = useState<Group>("model");
  const report = useLoad(() => load(agent.id, period, group), [period, group], 10_000);
  return (
    <Page
      title="Usage"
      tools={<Choice label="Period" of={Object.keys(periods) as Period[]} value={period} set={setPeriod} />}
    >
      <Await value={report}>{(loaded) => <Report key={loaded.buckets.length} {...loaded} regroup={setGroup} />}</Await>
    </Page>
  );
}

type ReportProps = Awaited<ReturnType<typeof load>> & { regroup: (by: Group) => void };

function Report({ buckets, ledger: { rows, total }, groupBy, regroup }: ReportProps) {
  const sum = (of: (bucket: Bucket) => number) => buckets.reduce((sofar, bucket) => sofar + of(bucket), 0);
  const bars = (of: (bucket: Bucket) => number[]) =>
    buckets.map((bucket) => ({ label: utcDay(bucket.start), values: of(bucket) }));
  if (total.calls + sum(({ runs }) => runs) === 0) {
    return (
      <Empty title="Nothing was spent in this period">
        <p>Every model call is counted here, once the agent makes one.</p>
      </Empty>
    );
  }
  return (
    <>
      <Figures
        figures={{
          Runs: sum(({ runs }) => runs),
          Failed: sum(({ failed }) => failed),
          "Tokens in": total.inputTokens,
          "Of those cached": total.cachedInputTokens,
          "Tokens out": total.outputTokens,
          Cost: money(total),
        }}
      />
      <Section title="Tokens">
        <Chart
          series={["input", "cached", "output"]}
          bars={bars(({ usage: { input, cachedInput = 0, output } }) => [input - cachedInput, cachedInput, output])}
        />
      </Section>
      <Section title="The largest shares">
        <div class="row">
          <Choice label="Group" of={Object.keys(labels) as Group[]} value={groupBy} set={regroup} />
        </div>
        <ul class="list">
          {rows.map((row) => (
            <li key={labels[groupBy](row)}>
              <span class="grow">
                <span class="verbatim">{labels[groupBy](row) ?? "Nobody"}</span>
                <span class="detail">
                  {number(row.totalTokens)} tokens
                  {row.estimatedTokens > 0 && `, ${number(row.estimatedTokens)} of them estimated`}
                </span>
              </span>
              {money(row)}
            </li>
          ))}
        </ul>
      </Section>
      <Section title="Runs">
        <Chart series={["other", "failed"]} bars={bars(({ runs, failed }) => [runs - failed, failed])} />
      </Section>
      <p class="muted small">
        Days are in UTC. Prices come from the vendor, or from <code>MODEL_PRICES</code>. The runs are among the server's
        newest 10,000, or <code>TRACE_RETENTION</code> if that is more.
      </p>
    </>
  );
}
