"""What the tests share: a loopback model server, and a lab folder to run the command in."""
