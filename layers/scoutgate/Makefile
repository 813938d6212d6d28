# `sam build` runs this to make the layer. It needs uv on the PATH, and no Docker.

# Bytecode belongs to one Python version, so this must be the runtime's: a version or an interpreter's path.
LAYER_PYTHON ?= 3.13
# Empty means this machine's own, which is what the tests run.
LAYER_PLATFORM ?= aarch64-manylinux_2_34

TARGET = $(ARTIFACTS_DIR)/python
PYTHON = uv run --quiet --no-project --python "$(LAYER_PYTHON)" python
# Only the CLI and the local server use these.
LOCAL_ONLY = annotated-doc awscrt click colorama filelock markdown-it-py mdurl prometheus-client pygments python-dotenv pyyaml rich shellingham typer uvicorn uvloop

.PHONY: build-Layer lock

build-Layer:
	uv pip install --quiet --requirements requirements.txt --require-hashes --no-deps --only-binary :all: \
		--python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" \
		$(if $(LAYER_PLATFORM),--python-platform $(LAYER_PLATFORM)) --link-mode copy --target "$(TARGET)"
	cp -R scoutgate "$(TARGET)/"
	$(PYTHON) trim.py "$(TARGET)"
	# SAM's zip resets file dates, which would void ordinary bytecode.
	$(PYTHON) -m compileall -q -f -j 0 --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" -p /opt "$(TARGET)"

# Takes its versions from the gateway's own lock.
lock:
	uv pip compile --quiet ../../pyproject.toml --constraints ../../requirements/run.txt --universal \
		--python-version 3.11 --generate-hashes --no-header --no-annotate \
		$(addprefix --no-emit-package ,$(LOCAL_ONLY)) | grep -v '^#' | grep . > requirements.txt
