# shellcheck shell=bash disable=SC2154
# From a model's name to a running server. Every model becomes one GGUF file
# first, which either server can run. Sets $model_name.

start_local_model() {
	have curl || fail "curl is not installed, and a local model needs it. Install it, for example: sudo apt-get install curl" || return
	lock_cache || return
	if [ -n "${CROWS_LOCAL_MODEL:-}" ]; then
		start_model "$CROWS_LOCAL_MODEL"
	elif is_cached "$fallback_model" && ! is_cached "$default_model"; then
		say "Using $fallback_model from the cache. For a better model, set CROWS_LOCAL_MODEL=$default_model."
		start_model "$fallback_model"
	else
		say "No model is configured, so a local one will be used."
		start_model "$default_model" && return
		# A download that only stopped is worth more than a second, worse model.
		is_partly_downloaded "$default_model" && return 1
		say "Trying $fallback_model instead."
		start_model "$fallback_model"
	fi
}

folder_of() {
	echo "$cache/models/$(echo "$1" | tr '/:' '++')"
}

is_cached() {
	[ -f "$(folder_of "$1")/model.gguf" ]
}

is_partly_downloaded() {
	local part
	for part in "$(folder_of "$1")"/download/*.part; do
		[ -s "$part" ] && return
	done
	return 1
}

# start_model MODEL takes OWNER/REPOSITORY[:QUANTISATION] or a .gguf file.
start_model() {
	local gguf folder word='[A-Za-z0-9][A-Za-z0-9._-]*'
	if [[ $1 == *.gguf ]]; then
		[ -f "$1" ] || fail "There is no file $1. Set CROWS_LOCAL_MODEL to a .gguf file that exists." || return
		gguf=$1
		[[ $gguf == /* ]] || gguf=$PWD/$gguf
		folder=$(folder_of "file-$(echo "$gguf" | cksum | tr ' ' -)")
	elif [[ $1 =~ ^$word/$word(:$word)?$ ]]; then
		folder=$(folder_of "$1")
		gguf=$folder/model.gguf
		[ -f "$gguf" ] || fetch_model "$1" "$folder" || return
	else
		fail "\"$1\" is not a model's name. Set CROWS_LOCAL_MODEL to OWNER/REPOSITORY on Hugging Face, or to a .gguf file." || return
	fi
	model_name=$(echo "${1##*/}" | tr '[:upper:]' '[:lower:]' | sed -E 's/[.-]gguf(:|$)/\1/; s/[^a-z0-9._-]/-/g; s/^[._-]+//' | cut -c 1-80)

	need_gguf_server && mkdir -p "$folder" || return
	if uses_ollama && [ ! -f "$folder/needs-llamacpp" ]; then
		say "Starting $model_name with Ollama."
		serve_with_ollama "$gguf" "$model_name" "$folder" && return
		[ -f "$folder/needs-llamacpp" ] || return
		rm -rf "$folder/ollama"
	fi
	need_program llama-server llama.cpp || return
	say "Starting $model_name with llama.cpp."
	serve_with_llamacpp "$gguf" "$model_name"
}

# A llama.cpp on PATH or from Homebrew comes first: it runs the file in place,
# with the chat template that the file carries. That of conda-forge is built
# without AVX and is ten times slower than its Ollama, so it comes last.
uses_ollama() {
	! have llama-server
}

need_gguf_server() {
	have llama-server || locate ollama >/dev/null ||
		{ have brew && install_with brew llama-server llama.cpp; } || need_program ollama ollama
}

# fetch_model MODEL FOLDER leaves FOLDER/model.gguf. What runs it is installed
# first, so that nobody waits for a download that nothing can use.
fetch_model() {
	local repository=${1%%:*} quantisation='' listing files bytes copies convert=''
	[[ $1 != *:* ]] || quantisation=${1#*:}
	listing=$(list_files "$repository") || return
	if files=$(pick_gguf "$listing" "$quantisation"); then
		need_gguf_server || return
		copies=1
		uses_ollama && copies=2
	elif [ -z "$quantisation" ] && files=$(pick_safetensors "$listing"); then
		need_program ollama ollama || return
		convert=yes
		copies=4 # the download, Ollama's copy, its conversion and the quantised file
	else
		fail "$repository has no single ${quantisation:-Q4_K_M or Q8_0} GGUF file. Set CROWS_LOCAL_MODEL to OWNER/REPOSITORY:QUANTISATION for one that it has." || return
	fi

	bytes=$(total_bytes "$files")
	mkdir -p "$2/download" && need_space $((bytes * copies)) "$2" || return
	say "Downloading $repository ($(size_in_words "$bytes")) to $2. Ctrl-C stops; the next start resumes."
	download_files "$repository" "$files" "$2/download" || return
	if [ -n "$convert" ]; then
		convert_to_gguf "$2" || return
	else
		mv "$2/download/${files%% *}" "$2/model.gguf" || return
	fi
	rm -rf "$2/download"
}

# convert_to_gguf FOLDER turns FOLDER/download into FOLDER/model.gguf, in an
# Ollama store that is thrown away with the copies that it made.
convert_to_gguf() {
	local work=$1/converting blob status=1
	say "Converting the model to 8-bit GGUF. This takes a few minutes, once."
	rm -rf "$work"
	mkdir -p "$work" && printf 'FROM "%s"\n' "$1/download" >"$work/Modelfile" || return
	if launch_ollama "$work/store" && create_in_ollama converted "$work/Modelfile" --quantize q8_0; then
		blob=$(tell_ollama show --modelfile converted | sed -n 's/^FROM //p' | head -n 1)
		stop_model_server
		mv "$blob" "$1/model.gguf" && status=0
	fi
	rm -rf "$work"
	return "$status"
}
