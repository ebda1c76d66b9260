/* OpenMP owns the threads, and OpenBLAS runs on one. */
#pragma once

/* main calls this first. */
void pm_confine_blas(void);
