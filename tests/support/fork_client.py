"""Stands in for the executable, and has `fork_server.py` do the work.

It imports only modules written in C, since `socket` and `os` would double its cost.
"""

import _socket
import marshal
import posix
import sys

STREAMS = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
SIGNALLED = 128

server = _socket.socket(_socket.AF_UNIX)
server.connect(f"{sys.argv[0]}.socket")
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, STREAMS)])
server.sendall(marshal.dumps((sys.argv, posix.getcwd(), posix.environ)))
server.shutdown(_socket.SHUT_WR)
status = int(server.recv(16))
posix._exit(status if status >= 0 else SIGNALLED - status)
