format: 1
component: saxpy
rules:
  - options: {CMAKE_CXX_FLAGS: "--offload-arch={arch}"}
    device_code: ["**/bin/saxpy"]
