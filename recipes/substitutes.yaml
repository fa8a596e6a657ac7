# Programs that no component has. `--with NAME` and `run -- NAME` answer with `instead`.
format: 1
substitutes:
  - name: ollama
    title: Ollama
    instead: >-
      Use llama-server, which the default image has. It runs GGUF models, as Ollama does, and serves a chat page and
      OpenAI's API: `run --publish 8080 -- llama-server -m MODEL.gguf --host 0.0.0.0`.
  - name: vllm
    title: vLLM
    instead: &server >-
      To serve a language model with OpenAI's API, use llama-server, which the default image has. It takes the model as
      a GGUF file: `run --publish 8080 -- llama-server -m MODEL.gguf --host 0.0.0.0`.
  - {name: sglang, title: SGLang, instead: *server}
  - {name: lm-studio, title: LM Studio, aliases: [lms], instead: *server}
  - {name: koboldcpp, title: KoboldCpp, aliases: [kobold], instead: *server}
  - {name: localai, title: LocalAI, instead: *server}
  - {name: text-generation-webui, title: text-generation-webui, aliases: [oobabooga], instead: *server}
  - name: open-webui
    title: Open WebUI
    instead: >-
      It needs no GPU, so run its own image beside llama-server, which the default image has. docs/card-owners.md has
      the Compose file.
  - name: comfyui
    title: ComfyUI
    aliases: [comfy]
    instead: &pictures >-
      `build --with pytorch` makes an image into which pip installs diffusers, and docs/pytorch.md has an example that
      draws a picture. Nobody has tried the programs with a web page on it.
  - name: stable-diffusion
    title: Stable Diffusion
    aliases: [stable-diffusion-webui, sd-webui, automatic1111, a1111, sdnext, sdxl, diffusers]
    instead: *pictures
  - {name: invokeai, title: InvokeAI, instead: *pictures}
  - {name: fooocus, title: Fooocus, instead: *pictures}
  - name: faster-whisper
    title: faster-whisper
    aliases: [whisperx]
    instead: "Use whisper.cpp: `build --with whisper`, then `run -- whisper-cli -m MODEL.bin -f RECORDING`."
  - name: onnxruntime
    title: ONNX Runtime
    aliases: [onnx]
    instead: &framework >-
      Take its maker's ROCm image, and ask whether that has code for your card: `inspect IMAGE --arch CARD`. If it has,
      `run --image IMAGE` starts it. For language models the default image has llama.cpp, and for speech there is
      `--with whisper`.
  - {name: migraphx, title: MIGraphX, instead: *framework}
  - {name: tensorflow, title: TensorFlow, instead: *framework}
  - {name: jax, title: JAX, instead: *framework}
