data "aws_partition" "current" {}

locals {
  principals = {
    cluster = "eks.amazonaws.com"
    node    = "ec2.amazonaws.com"
    volumes = "pods.eks.amazonaws.com"
  }
  role_of_policy = {
    "AmazonEKSClusterPolicy"                = "cluster"
    "AmazonEKSWorkerNodePolicy"             = "node"
    "AmazonEKS_CNI_Policy"                  = "node"
    "AmazonEC2ContainerRegistryReadOnly"    = "node"
    "service-role/AmazonEBSCSIDriverPolicy" = "volumes"
  }
}

resource "aws_iam_role" "this" {
  for_each = local.principals

  name_prefix = "${substr(var.name, 0, 28)}-${each.key}-"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["sts:AssumeRole", "sts:TagSession"], Principal = { Service = each.value } }]
  })
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each = local.role_of_policy

  role       = aws_iam_role.this[each.value].name
  policy_arn = "arn:${data.aws_partition.current.partition}:iam::aws:policy/${each.key}"
}
