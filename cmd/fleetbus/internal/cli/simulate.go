package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetbus/fleetbus/cmd/fleetbus/internal/simulate"
	"github.com/fleetbus/fleetbus/internal/model/scaling"
	"github.com/fleetbus/fleetbus/internal/remotepolicy"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

type simulateOptions struct {
	files                 files
	output                output
	plan                  simulate.Plan
	shape                 simulate.Shape
	history, fleet, start string
	callWebhooks          bool
	svg                   string
}

func newSimulateCommand(a *app) *cobra.Command {
	var o simulateOptions
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Try an autoscaling policy against a load, on a virtual clock",
		Long: `Try an autoscaling policy against a load, with the autoscaler's own decision code and a virtual clock.
It reports how many allocations fail and how many server-hours go unused. It needs no running installation.
The files hold one FleetAutoscaler and, for a Counter or List policy, its Fleet. Without any, the policy is Buffer.`,
		Example: `  # Compare three buffers for a launch
  fleetbus simulate --load spike --rate 120 --startup 20s --buffer 40,60,80

  # Run your own autoscaler through a day, beside 30 s polling, and draw both
  fleetbus simulate -f autoscaler.yaml --load daily --poll 30s --svg day.svg

  # Replay what really happened
  fleetbus events --since 24h -o json > history.jsonl
  fleetbus simulate --history history.jsonl --buffer 10,20%`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), a) },
	}
	o.files.addFlags(cmd)
	o.output.addFlag(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.plan.Buffers, "buffer", nil, "buffer sizes to compare, such as 10,20,25% (default the file's, or 10)")
	flags.DurationVar(&o.plan.Startup, "startup", 20*time.Second, "time from a resize until its servers are Ready")
	flags.DurationVar(&o.plan.Poll, "poll", 0, "also run each policy evaluated only at this interval, as Agones does")
	flags.StringVar(&o.shape.Name, "load", "spike", "shape of the load: steady, daily or spike")
	flags.Float64Var(&o.shape.PerMinute, "rate", 120, "allocations a minute at the load's peak")
	flags.DurationVar(&o.shape.MatchLength, "match-length", 10*time.Minute, "mean length of a match")
	flags.DurationVar(&o.shape.Duration, "duration", 0, "time to simulate (default 24h for daily, otherwise 1h)")
	flags.StringVar(&o.start, "start", "", "when the load starts, in RFC 3339, for Schedule policies (default today at 00:00 UTC)")
	flags.Uint64Var(&o.shape.Seed, "seed", 1, "seed of the random arrivals")
	flags.StringVar(&o.history, "history", "", `file of "fleetbus events -o json" to replay in place of a shape, or - for standard input`)
	flags.StringVar(&o.fleet, "fleet", "", "fleet to take from the history (default the autoscaler's, or the only one)")
	flags.BoolVar(&o.callWebhooks, "call-webhooks", false, "let Webhook and Wasm policies make their calls, thousands in a run")
	flags.StringVar(&o.svg, "svg", "", "file to draw a chart to")
	for _, shapeOnly := range []string{"load", "rate", "duration", "start", "seed"} {
		cmd.MarkFlagsMutuallyExclusive("history", shapeOnly)
	}
	completeFlag(cmd, "load", oneOf("steady", "daily", "spike"))
	return cmd
}

func (o *simulateOptions) run(ctx context.Context, a *app) error {
	if err := o.readManifests(a); err != nil {
		return err
	}
	scenarios, err := o.plan.Scenarios()
	if err != nil {
		return err
	}
	load, err := o.load(a)
	if err != nil {
		return err
	}
	client := remotepolicy.NewClient(remotepolicy.DefaultLimits())
	defer client.Close()

	var results []simulate.Result
	for _, scenario := range scenarios {
		scenario.Ask = func(policy autoscalingv1.FleetAutoscalerPolicy, q scaling.Question) (scaling.Answer, error) {
			return client.Ask(ctx, policy, q)
		}
		result, err := simulate.Run(ctx, scenario, load)
		if err != nil {
			return fmt.Errorf("%s: %w", scenario.Name, err)
		}
		results = append(results, result)
	}
	if o.svg != "" {
		if err := os.WriteFile(o.svg, simulate.Chart(load, results), 0o644); err != nil {
			return err
		}
	}
	return writeItems(a.out, &o.output, results, simulationRows(results))
}

func (o *simulateOptions) readManifests(a *app) error {
	if len(o.files.paths) == 0 {
		return nil
	}
	docs, err := o.files.read(a)
	if err != nil {
		return err
	}
	var autoscalers []*autoscalingv1.FleetAutoscaler
	fleets := map[string]*agonesv1.Fleet{}
	for _, doc := range docs {
		// At the zero time no schedule has ended, so an old one can be replayed.
		if err := doc.Validate(time.Time{}); err != nil {
			return err
		}
		switch object := doc.Object.(type) {
		case *autoscalingv1.FleetAutoscaler:
			autoscalers = append(autoscalers, object)
		case *agonesv1.Fleet:
			fleets[object.Name] = object
		}
	}
	if len(autoscalers) != 1 {
		return fmt.Errorf("the files hold %d FleetAutoscalers, and a simulation takes one", len(autoscalers))
	}
	o.plan.Autoscaler, o.plan.Fleet = autoscalers[0], fleets[autoscalers[0].Spec.FleetName]
	o.fleet = cmp.Or(o.fleet, o.plan.Autoscaler.Spec.FleetName)
	if scaling.AsksRemotely(o.plan.Autoscaler.Spec.Policy) && !o.callWebhooks {
		return errors.New("the policy calls a webhook or fetches a Wasm module; add --call-webhooks if it may get thousands of made-up requests")
	}
	return nil
}

func (o *simulateOptions) load(a *app) (load simulate.Load, err error) {
	if o.history != "" {
		return o.replay(a)
	}
	o.shape.Start = time.Now().UTC().Truncate(24 * time.Hour)
	if o.start != "" {
		if o.shape.Start, err = time.Parse(time.RFC3339, o.start); err != nil {
			return load, fmt.Errorf("--start %q is not a time such as 2030-06-01T00:00:00Z", o.start)
		}
	}
	return o.shape.Generate()
}

func (o *simulateOptions) replay(a *app) (load simulate.Load, err error) {
	file, err := a.open(o.history)
	if err != nil {
		return load, err
	}
	defer file.Close()
	if load, err = simulate.ReadHistory(file, o.fleet, o.shape.MatchLength); err != nil {
		return load, fmt.Errorf("--history %s: %w", o.history, err)
	}
	return load, nil
}

func simulationRows(results []simulate.Result) [][]string {
	rows := [][]string{{"POLICY", "SCALING", "REQUESTS", "FAILED", "IDLE SERVER-HOURS", "PEAK SERVERS"}}
	for _, r := range results {
		rows = append(rows, []string{
			r.Name, r.Scaling, fmt.Sprint(r.Requests), fmt.Sprintf("%d (%.1f%%)", r.Failed, 100*float64(r.Failed)/float64(max(r.Requests, 1))),
			fmt.Sprintf("%.1f", r.IdleServerHours), fmt.Sprint(r.PeakServers),
		})
	}
	return rows
}
