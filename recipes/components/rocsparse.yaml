format: 1
name: rocsparse
title: rocSPARSE
needs: [hip]
