#!/bin/bash
# Synthetic.
#SBATCH --time=00:10:00
srun ./heat
