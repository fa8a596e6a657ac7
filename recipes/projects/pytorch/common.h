// What nearly every file includes. It is precompiled.
#pragma once
#include <ATen/AccumulateType.h>
#include <ATen/Dispatch.h>
#include <ATen/OpMathType.h>
#include <ATen/core/TensorBase.h>
#include <ATen/hip/HIPContext.h>
#include <ATen/native/DispatchStub.h>
#include <ATen/native/TensorIterator.h>

#ifdef __HIP__
#include <ATen/NumericUtils.h>
#include <c10/hip/HIPMathCompat.h>
#include <thrust/pair.h>
#include <thrust/tuple.h>
#else
#include <ATen/core/Tensor.h>
#include <torch/library.h>
#endif
