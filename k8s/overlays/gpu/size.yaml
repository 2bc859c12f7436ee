apiVersion: batch/v1
kind: Job
metadata:
  name: oncosift-tasks
spec:
  completions: 6
  parallelism: 6
