# shellcheck shell=bash
# Child processes and signals.
#
# Each child gets a process group of its own. Ctrl-C then reaches this script
# alone, which ends Crows before the model that its last calls are using.

spawned=''
running=''
keep_status=''

have() {
	command -v "$1" >/dev/null 2>&1
}

# spawn COMMAND... starts it in the background and leaves its id in $spawned.
spawn() {
	set -m
	"$@" </dev/null &
	spawned=$!
	set +m
}

# stop PID ends what spawn started, children included, and returns its status.
stop() {
	kill -TERM -- "-$1" 2>/dev/null
	wait "$1" 2>/dev/null
}

# run COMMAND... waits for it. Bash holds back a trap until a plain command
# ends, so anything slow goes through here.
run() {
	spawn "$@"
	running=$spawned
	wait "$running"
	local status=$?
	running=''
	return "$status"
}

# run_to_the_end COMMAND... is run for the command whose exit status is the
# script's own, even after a signal.
run_to_the_end() {
	keep_status=yes
	run "$@"
	exit
}

# interrupt STATUS handles a signal. A second signal does not wait.
interrupt() {
	local status=$1 child_status
	trap 'kill -KILL -- "-$running" 2>/dev/null; exit 130' HUP INT TERM
	if [ -n "$running" ]; then
		stop "$running"
		child_status=$?
		[ -z "$keep_status" ] || status=$child_status
	fi
	exit "$status"
}
