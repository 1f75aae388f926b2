"""python -m schemareg"""

from schemareg.main import main

main()
