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
    run_packages: [python3-click, python3-jinja2, python3-sympy]
    copy:
      python/aitemplate: "{python}/aitemplate"
      3rdparty: "{python}/aitemplate/3rdparty"
      static: "{python}/aitemplate/static"
      examples: /opt/gfxforge/aitemplate/examples
    python_module: aitemplate
    expects: ["**/3rdparty/composable_kernel/include/ck/ck.hpp"]
    estimate: {cpu_minutes: 1, disk_mb: 500, basis: "a guess: nothing is compiled"}
