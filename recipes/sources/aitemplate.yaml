# Nothing is compiled here: AITemplate runs hipcc for each model, against its own copy of Composable Kernel.
format: 1
component: aitemplate
rules:
  - version: 0.3.dev0
    fetch:
      aitemplate:
        git: https://github.com/ROCm/AITemplate
        ref: 0060f2eee650a2ea82cbfdb07c2df076648575bb
        submodules: [3rdparty/composable_kernel, 3rdparty/picojson]
    cmake: false
    any_target: true
    # The BERT example imports transformers. PyTorch brings Jinja, SymPy and more of what these need.
    wheels:
      from_pypi: [transformers==4.28.1, huggingface-hub==0.13.4, regex==2024.11.6, tokenizers==0.13.3, tqdm==4.66.5]
    build_packages: [git, python3-pip]
    run_packages: [python3-click, python3-packaging, python3-requests, python3-yaml]
    copy:
      python/aitemplate: "{python}/aitemplate"
      3rdparty: "{python}/aitemplate/3rdparty"
      static: "{python}/aitemplate/static"
      examples: /opt/gfxforge/aitemplate/examples
    python_module: aitemplate
    expects: ["**/3rdparty/composable_kernel/include/ck/ck.hpp", "**/transformers/__init__.py"]
    estimate: {cpu_minutes: 1, disk_mb: 500, basis: "a guess: nothing is compiled"}
