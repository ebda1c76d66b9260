/* Makes every lack of memory end in one line, where a library would crash, hang or blame the input. */
#pragma once

/* main calls this first. */
void pm_catch_out_of_memory(void);
