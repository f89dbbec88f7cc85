# A seller that ships again once it is paid.
read -r order && echo "seller: accept" && echo "seller: ship"
read -r payment && echo "seller: ship"
