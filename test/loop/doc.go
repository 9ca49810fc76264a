// Package loop tests the main job from outside, with real programs: a Fleet file in, a player connected out.
package loop
