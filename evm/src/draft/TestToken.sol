/// An ERC-20 token that anyone may mint and burn.
contract TestToken {
    uint8 public decimals = 18;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    function mint(address to, uint256 amount) public {
        balanceOf[to] += amount;
    }

    function burn(address from, uint256 amount) public {
        require(balanceOf[from] >= amount, "too few tokens");
        balanceOf[from] -= amount;
    }

    function approve(address spender, uint256 amount) public returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }

    function transfer(address to, uint256 amount) public returns (bool) {
        return transferFrom(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) public returns (bool) {
        if (from != msg.sender) {
            require(allowance[from][msg.sender] >= amount, "too little allowance");
            allowance[from][msg.sender] -= amount;
        }
        require(balanceOf[from] >= amount, "too few tokens");
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        return true;
    }
}
