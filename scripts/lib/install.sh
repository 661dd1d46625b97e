# shellcheck shell=bash disable=SC2154
# Finding and installing llama-server and ollama.

# locate PROGRAM prints its path: the one on PATH, else the one installed here.
locate() {
	command -v "$1" && return
	[ -f "$cache/programs/$1/installed" ] && echo "$cache/programs/$1/bin/$1"
}

# need_program PROGRAM PACKAGE installs PACKAGE unless PROGRAM can be located.
need_program() {
	local manager tried=''
	locate "$1" >/dev/null && return
	for manager in brew micromamba mamba conda; do
		have "$manager" || continue
		tried=yes
		install_with "$manager" "$1" "$2" && return
	done
	[ -n "$tried" ] || say "There is no $1 on PATH, and no brew, micromamba, mamba or conda to install it with."
	if [ "$1" = ollama ]; then
		fail "Install Ollama from https://ollama.com/download, or with Homebrew: brew install ollama"
	else
		fail "Install llama.cpp, for example with Homebrew: brew install llama.cpp"
	fi
}

# install_with MANAGER PROGRAM PACKAGE
install_with() {
	say "Installing $3 with $1."
	if [ "$1" = brew ]; then
		run brew install "$3" >&2
	else
		install_from_conda_forge "$@"
	fi && locate "$2" >/dev/null && return
	fail "$1 could not install $3; its reason is above."
}

# install_from_conda_forge MANAGER PROGRAM PACKAGE
# A conda environment cannot be moved into place, so a marker says it is whole.
install_from_conda_forge() {
	local prefix=$cache/programs/$2 package=$3
	# The CUDA builds bring gigabytes of libraries that only an NVIDIA card uses.
	if [ "$(uname -s)" = Linux ] && ! have nvidia-smi; then
		package="$package=*=cpu*"
	fi
	rm -rf "$prefix"
	run "$1" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2 &&
		[ -x "$prefix/bin/$2" ] && : >"$prefix/installed"
}
