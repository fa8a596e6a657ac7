format: 1
name: blaspp
title: BLAS++
aliases: [blas++]
needs: [rocblas]
