// Package layout tests the rules on which packages may import which.
package layout
