#!/bin/sh
# Written by baton deploy: create_work with this app's limits and a quorum of two.
# It takes all of create_work's options, and those that you give win.
cd "$(dirname "$0")/.." || exit
exec bin/create_work --appname @APP@ \
    --rsc_memory_bound @MEMORY@ \
    --rsc_disk_bound @DISK@ \
    --rsc_fpops_est @ESTIMATE@ \
    --rsc_fpops_bound @BOUND@ \
    --delay_bound @DELAY@ \
    --min_quorum 2 \
    --target_nresults 2 \
    --max_error_results 6 \
    --max_success_results 6 \
    --max_total_results 12 \
    "$@"
