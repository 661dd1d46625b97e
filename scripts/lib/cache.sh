# shellcheck shell=bash
# The folder that holds downloads, installs and logs.

if [ -n "${XDG_CACHE_HOME:-}" ]; then
	cache=$XDG_CACHE_HOME/crows
elif [ "$(uname -s)" = Darwin ]; then
	cache=$HOME/Library/Caches/crows
else
	cache=$HOME/.cache/crows
fi

# lock_cache keeps two starts from writing the same files. The lock is a
# symbolic link to its owner's process id, since making one is atomic.
lock_cache() {
	local owner
	mkdir -p "$cache" 2>/dev/null && [ -w "$cache" ] ||
		fail "Cannot write to $cache. Set XDG_CACHE_HOME to a folder that you can write to." || return
	if owner=$(readlink "$cache/lock") && ! kill -0 "$owner" 2>/dev/null; then
		rm -f "$cache/lock"
	fi
	ln -s "$$" "$cache/lock" 2>/dev/null ||
		fail "Another start (process $owner) is preparing a model. Let it finish, or if there is none, run: rm '$cache/lock'"
}

unlock_cache() {
	[ "$(readlink "$cache/lock")" != "$$" ] || rm -f "$cache/lock"
}

# need_space BYTES FOLDER checks that FOLDER can grow to BYTES.
need_space() {
	local free_kb used_kb
	free_kb=$(df -Pk "$2" | awk 'NR == 2 { print $4 }')
	used_kb=$(du -sk "$2" | awk '{ print $1 }')
	case $free_kb in '' | *[!0-9]*) return 0 ;; esac
	[ $(((free_kb + used_kb) * 1024)) -ge "$1" ] ||
		fail "The model needs $(size_in_words "$1") in $cache, which has $(size_in_words $((free_kb * 1024))) free. Make room, or set XDG_CACHE_HOME to a folder on a larger disk."
}
