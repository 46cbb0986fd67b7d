"""Run a function in two processes on loopback, with the environment that torchrun gives them."""

import multiprocessing
import os
import pickle
import socket
import sys

import torch
import torch.distributed as dist

PATIENCE = 180  # seconds; only a hang takes so long
IMPORTS = ["torch._dynamo", "pytest", "rown_geoopt.nn", "experiments.breakout"]


def on_two_workers(function, *arguments):
    """What each worker's call returned or raised; or its exit code, if it died."""
    context = multiprocessing.get_context("forkserver")  # all processes share one import of torch
    context.set_forkserver_preload(IMPORTS)
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    socket_of = {"master_listen_fd": listener.detach()}
    if torch.__version__ < "2.16":  # torch 2.5 needs it, and 2.16 warns of it
        socket_of["use_libuv"] = False
    store = dist.TCPStore("127.0.0.1", port, is_master=True, **socket_of)
    processes, pipes = [], []
    try:
        for rank in range(2):
            ours, theirs = context.Pipe(duplex=False)
            process = context.Process(
                target=_work, args=(rank, store.port, theirs, function, arguments)
            )
            process.start()
            theirs.close()
            processes.append(process)
            pipes.append(ours)
        return [_outcome(process, pipe) for process, pipe in zip(processes, pipes, strict=True)]
    finally:
        for process in processes:
            process.kill()
            process.join()


def _work(rank, port, pipe, function, arguments):
    os.environ.update(
        RANK=str(rank),
        LOCAL_RANK=str(rank),
        WORLD_SIZE="2",
        MASTER_ADDR="127.0.0.1",
        MASTER_PORT=str(port),
        TORCHELASTIC_USE_AGENT_STORE="True",
        TORCHELASTIC_RESTART_COUNT="0",
        GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo",
    )
    torch.set_num_threads(1)
    try:
        outcome = function(rank, *arguments)
    except Exception as error:
        outcome = error
    pipe.send_bytes(pickle.dumps(outcome))  # send would pass tensors by shared memory


def _outcome(process, pipe):
    with pipe:
        assert pipe.poll(PATIENCE), "A rank hangs."
        try:
            return pickle.loads(pipe.recv_bytes())
        except EOFError:
            process.join()
            return process.exitcode
