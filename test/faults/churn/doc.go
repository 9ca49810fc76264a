// Package churn checks that nothing grows while servers and fleets come and go. The soak needs the build tag faults.
package churn
