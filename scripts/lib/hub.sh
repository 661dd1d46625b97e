# shellcheck shell=bash
# Downloads from Hugging Face. A listing has one "NAME BYTES SHA256" line a
# file; the checksum is "-" for small files, which the hub gives none for.

hub=${HF_ENDPOINT:-https://huggingface.co}
hub=${hub%/}

# list_files REPOSITORY prints the listing of its top folder.
list_files() {
	local json
	json=$(curl -fsSL --connect-timeout 15 --max-time 60 "$hub/api/models/$1/tree/main") ||
		fail "$hub did not serve $1. Check the name and your connection, or set CROWS_LOCAL_MODEL to another model or a .gguf file." || return
	printf '%s\n' "$json" | tr ',{}' '[\n*]' | awk -F'"' '
		function emit() { if (type == "file" && name ~ /^[A-Za-z0-9][A-Za-z0-9._-]*$/) print name, size, sum }
		$2 == "type" { emit(); type = $4; name = ""; size = 0; sum = "-" }
		$2 == "path" { name = $4 }
		$2 == "size" { size = $3; gsub(/[^0-9]/, "", size) }
		$2 == "oid" && length($4) == 64 { sum = $4 }
		END { emit() }'
}

# pick_gguf LISTING QUANTISATION prints the line of the one file to run. Split
# files and vision projectors are no model on their own.
pick_gguf() {
	local whole wanted
	whole=$(echo "$1" | grep -i '\.gguf ' | grep -Eiv 'mmproj|-of-[0-9]+\.gguf ')
	for wanted in ${2:-Q4_K_M Q8_0}; do
		echo "$whole" | grep -i -m 1 "[-._]$wanted\.gguf " && return
	done
	[ -z "$2" ] && [ "$(echo "$whole" | grep -c .)" = 1 ] && echo "$whole"
}

# pick_safetensors LISTING prints the lines of the files that Ollama imports.
pick_safetensors() {
	echo "$1" | grep -q '^model[^ ]*\.safetensors ' &&
		echo "$1" | grep -E '^(model[^ ]*\.safetensors|[^ ]*\.json|tokenizer\.model) '
}

# total_bytes LISTING
total_bytes() {
	echo "$1" | awk '{ total += $2 } END { printf "%.0f\n", total }'
}

# download_files REPOSITORY LISTING FOLDER
download_files() {
	local name size sum
	while read -r name size sum; do
		[ -f "$3/$name" ] || download "$hub/$1/resolve/main/$name" "$3/$name" "$size" "$sum" || return
	done <<<"$2"
}

# download URL FILE BYTES SHA256 resumes FILE.part, and names it FILE only once
# it is whole.
download() {
	local part=$2.part progress=--silent
	[ -t 2 ] && [ "$4" != - ] && progress=--progress-bar
	: >>"$part"
	if [ "$(bytes_in "$part")" -lt "$3" ]; then
		run curl -fSL "$progress" --connect-timeout 15 --speed-limit 1000 --speed-time 120 --retry 3 -C - -o "$part" "$1"
		case $? in
		0) ;;
		33)
			rm -f "$part"
			fail "$hub cannot resume ${2##*/}. Start again to fetch it from the beginning." || return
			;;
		*) fail "The download of ${2##*/} stopped. Start again to resume it." || return ;;
		esac
	fi
	if [ "$(bytes_in "$part")" -ne "$3" ] || ! run has_checksum "$part" "$4"; then
		rm -f "$part"
		fail "${2##*/} arrived damaged and was deleted. Start again to fetch it anew." || return
	fi
	mv "$part" "$2"
}

bytes_in() {
	echo $(($(wc -c <"$1")))
}

# has_checksum FILE SHA256
has_checksum() {
	[ "$2" = - ] && return
	if have sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | grep -q "^$2 "
}
