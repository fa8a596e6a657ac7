# Python, as builds and programs meet it.
format: 1
issues:
  - id: python-module-missing
    title: "Python lacks the module {module|that was imported}"
    signs: ['ModuleNotFoundError: No module named .(?P<module>[\w.]+)']
    general: true
    cause: It is not installed for the interpreter that ran.
    cure: Install it in that interpreter's environment. The package of yaml is PyYAML.
  - id: python-submodule-missing
    title: "The {package|package} that Python found has no {module|such module}"
    signs: ['ModuleNotFoundError: No module named .(?P<module>(?!google\.)(?P<package>\w+)\.[\w.]+).']
    general: true
    cause: It is of another version, was not built whole, or is a directory of that name which hides the installed one.
    cure: '`python -c "import {package|NAME} as p; print(p.__path__)"` shows which it is. Remove that, or install the version that the program names.'
    reports: [ROCm/aotriton#35]
  - id: python-module-elsewhere
    title: "{module|A module} is installed, but not where the Python that ran looks"
    signs: ['ModuleNotFoundError: No module named .(?P<module>\w+)(?![\w.])']
    situation: module-installed
    general: true
    cause: The log shows that pip has it. A build may run another interpreter, an environment of its own, or pip's isolated one.
    cure: Install it with `-m pip` of the interpreter in the traceback's paths. If pip does the build, add --no-build-isolation.
    reports: [xuhuisheng/rocm-build#35]
  - id: python-module-removed
    title: "The source uses {module|a module}, which Python or setuptools no longer has"
    signs:
      - 'ModuleNotFoundError: No module named .(?P<module>distutils|imp|pkg_resources)(?![\w.])'
      - "module 'pkgutil' has no attribute '(?P<module>ImpImporter)'"
    cause: Python 3.12 dropped distutils and imp, and its environments start without setuptools. setuptools 82 dropped pkg_resources.
    cure: "`pip install 'setuptools<81'` brings distutils and pkg_resources. For the others, use Python 3.11 or a later release of the source."
    reports: [ROCm/TheRock#3311, ggml-org/llama.cpp#7510]
  - id: python-venv-missing
    title: Python cannot make the environment that the build asks for
    signs: ['not created successfully because ensurepip', 'No module named .?(?:venv|ensurepip|virtualenv)\b']
    cause: rocBLAS and hipBLASLt install Tensile into an environment of their own. Debian and Ubuntu package that ability apart.
    cure: Install python3-venv, of the very version that the log names, and configure again in an empty directory.
    reports: [ROCm/rocBLAS#1389]
  - id: python-headers-missing
    title: Python's headers are not installed
    signs: ['fatal error: .?Python\.h']
    cause: The build compiles a Python module, and distributions package the headers apart.
    cure: Install the python3-dev of the Python that the build uses.
