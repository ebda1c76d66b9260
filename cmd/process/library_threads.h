/* Keeps OpenBLAS to one thread, since OpenMP owns the threads, and lets those sleep while they wait. */
#pragma once

/* main calls this first. */
void pm_settle_library_threads(void);
