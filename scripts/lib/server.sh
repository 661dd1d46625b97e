# shellcheck shell=bash disable=SC2154,SC2034
# Running a model server on loopback. Reads $cache, $context and $first_port;
# sets $provider, $port and $server_log.

server_pid=''

# ask_server PATH [CURL OPTION...]
ask_server() {
	local path=$1
	shift
	curl -s --noproxy '*' "$@" "http://127.0.0.1:$port$path"
}

# Sets $port to the first one from $first_port that refuses a connection.
choose_port() {
	for ((port = first_port; port < first_port + 20; port++)); do
		ask_server / --max-time 2 -o /dev/null
		[ $? = 7 ] && return
	done
	fail "Ports $first_port to $((port - 1)) are all in use. Set CROWS_LOCAL_PORT to a free one."
}

# launch NAME HEALTH_PATH COMMAND... starts a server and waits until it answers.
launch() {
	local name=$1 health=$2 deadline=$((SECONDS + 600))
	shift 2
	server_log=$cache/server-$port.log
	spawn "$@" >"$server_log" 2>&1
	server_pid=$spawned
	while kill -0 "$server_pid" 2>/dev/null && [ "$SECONDS" -lt "$deadline" ]; do
		ask_server "$health" --fail --max-time 2 -o /dev/null && return
		sleep 0.2
	done
	server_failed "$name did not start."
}

# server_failed SENTENCE shows the end of the server's log and stops it.
server_failed() {
	tail -n 5 "$server_log" >&2
	stop_model_server
	fail "$1 See $server_log. Update the server, or set CROWS_LOCAL_MODEL to a smaller or older model."
}

stop_model_server() {
	[ -z "$server_pid" ] || stop "$server_pid"
	server_pid=''
}

# serve_with_llamacpp GGUF NAME
serve_with_llamacpp() {
	provider=llamacpp
	choose_port || return
	# The prompt cache may otherwise grow to 8 GB. Older versions ignore the
	# variable, where they would refuse the flag.
	launch llama-server /health env LLAMA_ARG_CACHE_RAM="${LLAMA_ARG_CACHE_RAM:-1024}" \
		"$(locate llama-server)" --model "$1" --alias "$2" --jinja \
		--host 127.0.0.1 --port "$port" --ctx-size "$context" --parallel 1
}

# launch_ollama STORE starts an Ollama of our own: one that is already running
# has the user's models in it, and a context size that we cannot know.
launch_ollama() {
	choose_port || return
	launch Ollama /api/version env OLLAMA_HOST="127.0.0.1:$port" OLLAMA_MODELS="$1" \
		OLLAMA_CONTEXT_LENGTH="$context" OLLAMA_NUM_PARALLEL=1 OLLAMA_NO_CLOUD=1 \
		OLLAMA_KEEP_ALIVE="${OLLAMA_KEEP_ALIVE:-1h}" "$(locate ollama)" serve
}

tell_ollama() {
	OLLAMA_HOST=127.0.0.1:$port "$(locate ollama)" "$@"
}

# create_in_ollama NAME MODELFILE [OPTION...]
create_in_ollama() {
	local name=$1 modelfile=$2 output=$2.log
	shift 2
	run tell_ollama create "$name" -f "$modelfile" "$@" >"$output" 2>&1 && return
	grep -a -o 'Error.*' "$output" >&2
	server_failed "Ollama could not import the model."
}

# serve_with_ollama GGUF NAME FOLDER keeps Ollama's copy of the model in FOLDER.
serve_with_ollama() {
	provider=ollama
	launch_ollama "$3/ollama" || return
	if [ ! -f "$3/ollama/imported" ] || [ "$1" -nt "$3/ollama/imported" ]; then
		import_gguf "$1" "$2" "$3/Modelfile" || return
		: >"$3/ollama/imported"
	fi
	# Ollama loads on first use; a model that cannot load should fail now.
	run ask_server /api/generate --fail --max-time 600 -o /dev/null -d "{\"model\":\"$2\"}" ||
		server_failed "Ollama could not load the model."
}

# import_gguf GGUF NAME MODELFILE
# Where Ollama does not recognise a file's chat template it sends bare text,
# and the model rambles. ChatML with tools, as Qwen and many others write it, is
# supplied. Any other format is marked for llama.cpp.
import_gguf() {
	say "Importing the model into Ollama."
	printf 'FROM "%s"\n' "$1" >"$3"
	create_in_ollama "$2" "$3" || return
	case $(tell_ollama show --template "$2" 2>/dev/null) in
	'' | '{{ .Prompt }}') ;;
	*) return 0 ;;
	esac
	if ! head -c 30000000 "$1" | LC_ALL=C grep -aqF '<|im_start|>'; then
		stop_model_server
		: >"${3%/*}/needs-llamacpp"
		fail "Ollama does not know this model's chat format. llama.cpp reads it from the file, but may be much slower." || return
	fi
	cat "$root/scripts/lib/chatml.modelfile" >>"$3"
	create_in_ollama "$2" "$3"
}
