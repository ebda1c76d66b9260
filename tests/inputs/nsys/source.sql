-- Synthetic. `sqlite3 sample <source.sql` makes the sample. Times are whole seconds, in nanoseconds.
-- The process is 5, so its global id is 5 << 24 = 83886080; its threads are 5 and 6.
PRAGMA page_size = 512;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'scale<float>(int, float *)'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaLaunchKernel'),
    (4, 'cudaDeviceSynchronize_v3020'), (5, 'poll'), (6, 'fwrite'), (7, 'MPI_Waitall'), (8, 'MPI_Send'), (9, 'step');
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INT, end INT, deviceId, streamId, correlationId, globalPid, demangledName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (2e9, 6e9, 1, 7, 11, 83886080, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start INT, end INT, deviceId, streamId, globalPid, bytes, copyKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (6e9, 7e9, 1, 7, 83886080, 4000, 2);
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start INT, end INT, deviceId, streamId, globalPid, graphId);
INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (7e9, 9e9, 1, 8, 83886080, 3);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INT, end INT, eventClass, globalTid, correlationId, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1e9, 2e9, 0, 83886085, 11, 2), (1e9, 2e9, 67, 83886085, 11, 3),
    (2e9, 7e9, 0, 83886085, 12, 4);
CREATE TABLE OSRT_API (start INT, end INT, globalTid, nameId);
INSERT INTO OSRT_API VALUES (3e9, 6e9, 83886085, 5), (8e9, 10e9, 83886085, 6), (0, 30e9, 83886086, 5);
CREATE TABLE MPI_START_WAIT_EVENTS (start INT, end INT, globalTid, textId);
INSERT INTO MPI_START_WAIT_EVENTS VALUES (10e9, 14e9, 83886085, 7), (10e9, 14e9, 83886085, 7);
CREATE TABLE MPI_P2P_EVENTS (start INT, end INT, globalTid, textId, size);
INSERT INTO MPI_P2P_EVENTS VALUES (24e9, 30e9, 83886085, 8, 64);
CREATE TABLE MPI_RANKS (globalTid, rank);
INSERT INTO MPI_RANKS VALUES (83886085, 0);
CREATE TABLE NVTX_EVENTS (start INT, end INT, eventType, text, globalTid, textId);
INSERT INTO NVTX_EVENTS VALUES (0, 10e9, 59, NULL, 83886085, 9), (14e9, 15e9, 59, 'step, seq = 3, op_id = 9', 83886085, NULL),
    (16e9, NULL, 59, 'open', 83886085, NULL), (1e9, 20e9, 60, 'free', 83886085, NULL), (3e9, NULL, 34, 'mark', 83886085, NULL);
CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value);
INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'node1'), ('DeviceEnvironment', 'WORD=hunter2');
CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000000);
