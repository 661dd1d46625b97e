# shellcheck shell=bash
# What scripts/start tells the user. Stdout is left to Crows.

say() {
	printf 'start: %s\n' "$*" >&2
}

# fail SENTENCE says why a step failed. Use it as `step || fail "why" || return`.
fail() {
	say "$@"
	return 1
}

die() {
	say "$@"
	exit 1
}

# size_in_words BYTES
size_in_words() {
	if [ "$1" -ge 950000000 ]; then
		local tenths=$((($1 + 50000000) / 100000000))
		echo "$((tenths / 10)).$((tenths % 10)) GB"
	else
		echo "$((($1 + 999999) / 1000000)) MB"
	fi
}
