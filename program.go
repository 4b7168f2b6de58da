package elizago

import "os/exec"

// Program is a command for [Runtime.RunProgram].
type Program struct {
	// Name labels it in the log. Programs of one name share a home, which lasts as long as the agent's data.
	Name string
	// Cmd has not been started. It gets only the variables in its Env, and a HOME and a TMPDIR unless those are among them.
	Cmd *exec.Cmd
	// Code names files and folders that it may read, with the packages that they import.
	Code []string
	// Paths names those that it may also write. The server's secrets in them stay out of reach.
	Paths []string
}
