# Shared by the scripts behind `make live`; source it from bash. It moves to the
# repository's root, and stops what start started when the script exits.
#
#   install NAME SPEC...     a conda-forge environment in $live/NAME, put on PATH
#   install_python NAME REQ...  Python packages in $live/NAME, put on PATH
#   fetch REPO FILE...       files of a Hugging Face model, into $live/models/REPO
#   free_port                prints an unused loopback port
#   start NAME COMMAND...    runs a server, with its output in $scratch/NAME.log
#   await NAME COMMAND...    waits until the command succeeds; fails if the server dies
#   chat_model               gets the model: $model_name, and its llama-server arguments in $model
#   start_llama NAME ARG...  starts llama-server, waits for it, and sets $llama_url
#   start_postgres           starts PostgreSQL with pgvector, and exports AGENTICA_POSTGRES_URL
#   stop                     stops the servers now

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

live=${XDG_CACHE_HOME:-$HOME/.cache}/agentica/live
scratch=$(mktemp -d)
servers=()
trap 'stop; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

fail() {
	echo "live: $*" >&2
	exit 2
}

# once DIR KEY COMMAND... runs the command unless it has already filled DIR for KEY.
once() {
	local dir=$1 key=$2
	shift 2
	[ "$(cat "$dir/.installed" 2>/dev/null)" = "$key" ] && return
	echo "live: installing $key" >&2
	rm -rf "$dir"
	mkdir -p "$(dirname "$dir")"
	"$@" >&2
	echo "$key" >"$dir/.installed"
}

install() {
	local dir=$live/${1:?}
	shift
	command -v micromamba >/dev/null || fail "micromamba is needed to install $*"
	once "$dir" "$*" micromamba create --yes --quiet --prefix "$dir" --channel conda-forge "$@"
	PATH=$dir/bin:$PATH
}

install_python() {
	local dir=$live/${1:?}
	shift
	once "$dir" "$*" make_venv "$dir" "$@"
	PATH=$dir/bin:$PATH
}

make_venv() {
	python3 -m venv "$1"
	"$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

fetch() {
	local repo=$1 file path
	shift
	for file; do
		path=$live/models/$repo/$file
		[ -f "$path" ] && continue
		echo "live: downloading $repo/$file" >&2
		curl --fail --silent --show-error --location --create-dirs --output "$path.part" \
			"${HF_ENDPOINT:-https://huggingface.co}/$repo/resolve/main/$file" || return
		mv "$path.part" "$path"
	done
}

free_port() {
	python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

start() {
	"${@:2}" >"$scratch/$1.log" 2>&1 &
	servers+=($!)
	echo $! >"$scratch/$1.pid"
}

await() {
	local name=$1 deadline=$((SECONDS + 180))
	shift
	until "$@" >/dev/null 2>&1; do
		if ! kill -0 "$(cat "$scratch/$name.pid")" 2>/dev/null || ((SECONDS > deadline)); then
			tail -n 30 "$scratch/$name.log" >&2
			fail "$name did not start"
		fi
		sleep 0.2
	done
}

chat_model() {
	if [ -n "${AGENTICA_LIVE_GGUF:-}" ]; then
		model_name=$(basename "$AGENTICA_LIVE_GGUF")
		model=(--model "$AGENTICA_LIVE_GGUF")
	else
		model_name=HuggingFaceTB/SmolLM2-135M-Instruct
		local dir=$live/models/$model_name
		if [ ! -f "$dir/model.gguf" ]; then
			fetch $model_name config.json tokenizer.json tokenizer_config.json model.safetensors
			install_python gguf gguf==0.19.0 safetensors==0.8.0 ml_dtypes
			python scripts/live/gguf_from_llama.py "$dir" "$dir/model.gguf.part"
			mv "$dir/model.gguf.part" "$dir/model.gguf"
		fi
		model=(--model "$dir/model.gguf" --chat-template-file scripts/live/chatml_tools.jinja)
	fi
	echo "live: the model is $model_name"
}

start_llama() {
	local name=$1 port
	shift
	install llama.cpp 'llama.cpp=*=cpu*'
	port=$(free_port)
	llama_url=http://127.0.0.1:$port
	start "$name" llama-server --host 127.0.0.1 --port "$port" "$@"
	await "$name" curl --fail --silent "$llama_url/health"
}

start_postgres() {
	local password as_owner port live=$live
	password=$(python3 -c 'import secrets; print(secrets.token_hex())')
	mkdir -m 700 "$scratch/postgres"
	echo "$password" >"$scratch/postgres/password"

	as_owner=(env)
	if [ "$(id -u)" = 0 ]; then
		# PostgreSQL refuses to run as root, and nobody cannot reach programs in root's home.
		live=/var/cache/agentica/live
		as_owner=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
		chmod 711 "$scratch"
		chown -R nobody "$scratch/postgres"
	fi
	install postgresql postgresql pgvector

	"${as_owner[@]}" initdb --pgdata "$scratch/postgres/data" --username agentica --auth scram-sha-256 \
		--pwfile "$scratch/postgres/password" --encoding UTF8 --no-locale --no-sync >/dev/null
	port=$(free_port)
	start postgres "${as_owner[@]}" postgres -D "$scratch/postgres/data" -h 127.0.0.1 -p "$port" -k ''
	await postgres pg_isready --host 127.0.0.1 --port "$port"

	export AGENTICA_POSTGRES_URL=postgres://agentica:$password@127.0.0.1:$port/postgres
}

stop() {
	local pid
	for pid in ${servers[@]+"${servers[@]}"}; do
		kill "$pid" 2>/dev/null || true
		wait "$pid" 2>/dev/null || true
	done
	servers=()
}
