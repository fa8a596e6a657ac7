format: 1
name: hiprand
title: hipRAND
needs: [rocrand]
