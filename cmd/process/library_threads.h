/* Keeps OpenBLAS to one thread, since OpenMP owns the threads. */
#pragma once

/* main calls this first. */
void pm_settle_library_threads(void);
