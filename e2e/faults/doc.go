// Package faults breaks running servers while clients talk to them, and then checks that
// nothing was lost or done twice. Its tests need Linux. For a long run:
//
//	go test -tags long ./e2e/faults -timeout 1h -v -kills 200 -faults 100 -seed 7
package faults
