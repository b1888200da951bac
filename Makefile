PYTHON ?= python3
BIN := .venv/bin
# A target installs only what it needs. It depends on $(HAS)NAME for the extra NAME of pyproject.toml.
HAS := .venv/has-
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: book pdf slides page refresh strip lab edit assignments check-assignments grade test test-page \
	test-package lint constraints clean

book: $(HAS)site  ## Execute what has changed, and write the site to _build/html.
	$(BIN)/jupyter-book build . --warningiserror --keep-going

pdf: book $(HAS)pdf  ## Print the site, with Chromium, to _build/lipschitz-learning.pdf.
	$(BIN)/python -m book._ext.pdf _build/html _build/lipschitz-learning.pdf --offer

slides: $(HAS)site  ## Rewrite the slides of the built site, and the course guide's questions.
	$(BIN)/python -m book._ext.slides _build/html

page: $(HAS)site  ## Preview one page: make page PAGE=book/02-infinity-laplacian.ipynb
	$(BIN)/python book/_ext/preview.py $(PAGE)

refresh: $(if $(PAGE),page,book)  ## Write the computed numbers into the notebooks, or into PAGE.
	$(BIN)/python book/_ext/refresh.py $(PAGE)

strip: $(HAS)nbstripout  ## Remove the output that JupyterLab has stored in the chapters.
	$(BIN)/nbstripout --keep-id book/*.ipynb

lab: $(HAS)notebooks  ## Open your own copy of the chapters, my-book, in JupyterLab.
	$(BIN)/python book/_ext/workbook.py

edit: $(HAS)notebooks  ## Open the chapters themselves, as their author.
	$(BIN)/jupyter lab book

# The shell, and not make, expands these variables, so that a folder may have any name.
GRADER := $(BIN)/python -m assignments.grader
FOLDERS = $${SOURCES:+--sources "$$SOURCES"} $${OUTPUT:+--output "$$OUTPUT"}

assignments: $(HAS)nbgrader  ## Write the students' versions and the wheel to assignments/release.
	@$(GRADER) release $(FOLDERS)

check-assignments: $(HAS)grading  ## Run the model solutions against all their tests.
	@$(GRADER) check $${SOURCES:+--sources "$$SOURCES"}

grade: $(HAS)grading  ## Grade a class: make grade SUBMISSIONS=folder-or-zip [ROSTER=sheet.csv]
	@$(GRADER) grade "$$SUBMISSIONS" $(FOLDERS) $${ROSTER:+--roster "$$ROSTER"} $(OPTIONS)

# Every core has tests to run, so the idle threads of OpenMP and OpenBLAS must sleep, and not spin.
PYTEST := OMP_WAIT_POLICY=PASSIVE OPENBLAS_THREAD_TIMEOUT=4 PYTHONPATH="$(CURDIR)/tests/startup" \
	$(BIN)/pytest --numprocesses auto

# The notebooks run with no other file beside them, as they do for a reader who downloads one.
# Each copy then runs its cells a second time, and compares.
COPIES := $(BIN)/python tests/book/rerunning.py _build/alone
NBVAL := --nbval-lax --nbval-current-env _build/alone

test: $(HAS)test book  ## Test the package, the notebooks, the assignments and the built site.
	$(COPIES) book/*.ipynb
	$(PYTEST) tests lipbook $(NBVAL)

test-page: $(HAS)test  ## Test one notebook: make test-page PAGE=book/03-cones.ipynb
	$(COPIES) $(PAGE)
	$(BIN)/pytest --quiet tests/book/test_notebooks.py $(NBVAL) -k $(basename $(notdir $(PAGE)))

test-package: $(HAS)test  ## Test the package alone.
	$(PYTEST) tests lipbook --ignore tests/book --ignore tests/assignments

# The solutions' code stands in Markdown, so the linter reads it in copies where it is in cells.
lint: $(HAS)dev
	$(BIN)/python book/_ext/plain.py _build/solved book/*.ipynb
	$(BIN)/ruff check . _build/solved/*.ipynb
	$(BIN)/ruff format --check . _build/solved/*.ipynb
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/oxlint book lipbook assignments

constraints:  ## Pin the versions that are installed now.
	$(BIN)/pip list --format=freeze --exclude lipbook --exclude pip --exclude setuptools > constraints.txt

clean:
	rm -rf _build

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(HAS)%: pyproject.toml constraints.txt | $(BIN)/python
	@echo 'Installing lipbook[$*] into .venv, which can take a few minutes'
	@$(INSTALL) --editable ".[$*]"
	@touch $@

# These two are tools that work without lipbook and its numerical libraries.
$(HAS)nbgrader: ALSO := 'setuptools>=70.1'  # It builds the wheel of the handout.
$(HAS)nbgrader $(HAS)nbstripout: $(HAS)%: constraints.txt | $(BIN)/python
	@echo 'Installing $* into .venv'
	@$(INSTALL) $* $(ALSO)
	@touch $@
