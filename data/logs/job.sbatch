#!/bin/bash
# Synthetic. Submit with: sbatch --ntasks=N job.sbatch
srun lmp -in in.protein -log none
