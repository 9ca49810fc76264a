package simulate

import (
	"fmt"
	"html"
	"math"
	"strings"
	"time"
)

const (
	chartWidth, left, right      = 900, 64, 24
	plotWidth                    = chartWidth - left - right
	header, panelHeight          = 56, 290
	serversHeight, failureHeight = 160, 44

	allocatedColour, readyColour, startingColour, failedColour = "#3b6ea5", "#6cc4a1", "#c9ced6", "#d1342f"
)

// Chart draws the results of one load as SVG, a panel each, all to the same scale.
func Chart(load Load, results []Result) []byte {
	c := &chart{duration: load.Duration}
	mostServers, mostFailures := 1.0, 1.0
	for _, result := range results {
		for _, s := range result.Samples {
			mostServers = max(mostServers, s.Allocated+s.Ready+s.Starting)
			mostFailures = max(mostFailures, c.perMinute(s.Failed))
		}
	}
	c.serverStep = roundStep(mostServers / 4)
	c.servers, c.failures = math.Ceil(mostServers/c.serverStep-1e-9)*c.serverStep, roundStep(mostFailures)

	height := header + panelHeight*len(results)
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" fill="#333" role="img">`, chartWidth, height)
	c.add(`<title>Servers and failed allocations over time</title><rect width="100%%" height="100%%" fill="#fff"/>`)
	c.add(`<text x="%d" y="28" font-size="16" font-weight="bold">Load: %s</text>`, left, html.EscapeString(load.Name))
	for i, key := range [][2]string{{"Allocated", allocatedColour}, {"Ready", readyColour}, {"Starting", startingColour}, {"Failed", failedColour}} {
		x := chartWidth - right - 90*(4-i) + 20
		c.add(`<rect x="%d" y="17" width="12" height="12" fill="%s"/><text x="%d" y="28">%s</text>`, x, key[1], x+17, key[0])
	}
	for i, result := range results {
		c.add(`<g transform="translate(%d %d)">`, left, header+panelHeight*i+20)
		c.panel(result)
		c.add(`</g>`)
	}
	c.add(`</svg>`)
	return []byte(c.String())
}

type chart struct {
	strings.Builder
	duration time.Duration
	// servers and failures are the tops of the two axes.
	servers, serverStep, failures float64
}

func (c *chart) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *chart) perMinute(failed int) float64 {
	return float64(failed) * samples / c.duration.Minutes()
}

func (c *chart) panel(result Result) {
	c.add(`<text y="-12" font-size="13"><tspan font-weight="bold">%s, %s</tspan>: %d of %d allocations failed, %.1f idle server-hours</text>`,
		html.EscapeString(result.Name), result.Scaling, result.Failed, result.Requests, result.IdleServerHours)
	for value := 0.0; value <= c.servers; value += c.serverStep {
		c.gridLine(serversHeight*(1-value/c.servers), value)
	}
	c.area(result.Samples, startingColour, func(s Sample) float64 { return s.Allocated + s.Ready + s.Starting })
	c.area(result.Samples, readyColour, func(s Sample) float64 { return s.Allocated + s.Ready })
	c.area(result.Samples, allocatedColour, func(s Sample) float64 { return s.Allocated })

	const floor = serversHeight + 20 + failureHeight
	c.gridLine(floor-failureHeight, c.failures)
	c.gridLine(floor, 0)
	for i, s := range result.Samples {
		if s.Failed > 0 {
			height := max(failureHeight*c.perMinute(s.Failed)/c.failures, 1)
			c.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`,
				float64(i)*plotWidth/samples, floor-height, float64(plotWidth)/samples, height, failedColour)
		}
	}
	c.add(`<text transform="translate(-48 %d) rotate(-90)" text-anchor="middle">servers</text>`, serversHeight/2)
	c.add(`<text transform="translate(-48 %d) rotate(-90)" text-anchor="middle">failed/min</text>`, floor-failureHeight/2)

	step, unit, name := timeStep(c.duration)
	for at := time.Duration(0); at <= c.duration; at += step {
		c.add(`<text x="%.1f" y="%d" text-anchor="middle">%d %s</text>`, plotWidth*float64(at)/float64(c.duration), floor+16, int64(at/unit), name)
	}
}

func (c *chart) gridLine(y, value float64) {
	c.add(`<path d="M0 %.1fH%d" stroke="#e3e5e8"/><text x="-6" y="%.1f" text-anchor="end">%.0f</text>`, y, plotWidth, y+4, value)
}

func (c *chart) area(points []Sample, colour string, value func(Sample) float64) {
	var path strings.Builder
	for i, s := range points {
		fmt.Fprintf(&path, "L%.1f %.1f", float64(i)*plotWidth/(samples-1), serversHeight*(1-value(s)/c.servers))
	}
	c.add(`<path d="M0 %d%sV%[1]dZ" fill="%[3]s"/>`, serversHeight, path.String(), colour)
}

// roundStep is the smallest of 1, 2, 5, 10, 20, 50 and so on that reaches least.
func roundStep(least float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 5 * power} {
			if step >= least {
				return step
			}
		}
	}
}

func timeStep(duration time.Duration) (step, unit time.Duration, name string) {
	switch {
	case duration > 96*time.Hour:
		unit, name = 24*time.Hour, "d"
	case duration > 3*time.Hour:
		unit, name = time.Hour, "h"
	case duration > 3*time.Minute:
		unit, name = time.Minute, "min"
	default:
		unit, name = time.Second, "s"
	}
	return time.Duration(roundStep(float64(duration)/float64(unit)/12)) * unit, unit, name
}
