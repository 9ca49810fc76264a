data "aws_availability_zones" "this" {
  state = "available"
  # EKS has no control plane in these.
  exclude_zone_ids = ["use1-az3", "usw1-az2", "cac1-az3"]

  filter {
    name   = "opt-in-status"
    values = ["opt-in-not-required"]
  }
}

resource "aws_vpc" "this" {
  cidr_block           = var.vpc_cidr
  enable_dns_hostnames = true
  tags                 = { Name = var.name }
}

# Public, because players connect to the nodes themselves.
resource "aws_subnet" "public" {
  count = min(3, length(data.aws_availability_zones.this.names))

  vpc_id                  = aws_vpc.this.id
  availability_zone       = data.aws_availability_zones.this.names[count.index]
  cidr_block              = cidrsubnet(var.vpc_cidr, 2, count.index)
  map_public_ip_on_launch = true
  tags                    = { Name = "${var.name}-${count.index}", "kubernetes.io/role/elb" = "1" }
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.this.id
}

resource "aws_route" "internet" {
  route_table_id         = aws_route_table.public.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this.id
}

resource "aws_route_table_association" "public" {
  count = length(aws_subnet.public)

  subnet_id      = aws_subnet.public[count.index].id
  route_table_id = aws_route_table.public.id
}

resource "aws_security_group" "game_ports" {
  name_prefix = "${var.name}-game-ports-"
  description = "Players to game servers"
  vpc_id      = aws_vpc.this.id
}

resource "aws_vpc_security_group_ingress_rule" "game_ports" {
  for_each = {
    for rule in setproduct(["udp", "tcp"], var.game_ports, var.player_cidrs) :
    "${rule[0]} ${rule[1].min}-${rule[1].max} ${rule[2]}" => { protocol = rule[0], ports = rule[1], cidr = rule[2] }
  }

  security_group_id = aws_security_group.game_ports.id
  ip_protocol       = each.value.protocol
  from_port         = each.value.ports.min
  to_port           = each.value.ports.max
  cidr_ipv4         = each.value.cidr
}
