format: 1
name: hipsparse
title: hipSPARSE
needs: [rocsparse]
