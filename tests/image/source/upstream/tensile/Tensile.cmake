function(tensile_library arch)
  set(kernels ${CMAKE_BINARY_DIR}/Kernels.so-000-${arch}.hsaco)
  add_custom_target(kernels-${arch} ALL ${CMAKE_CXX_COMPILER} --genco --no-gpu-bundle-output --offload-arch=${arch}
                    ${Tensile_TEST_LOCAL_PATH}/kernels.hip -o ${kernels})
  install(FILES ${kernels} ${Tensile_TEST_LOCAL_PATH}/TensileLibrary.yaml DESTINATION rocblas/lib/library)
endfunction()
